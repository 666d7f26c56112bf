#pragma once

/* Of all three programs and the client library. The Makefile reads it from this line. */
#define KILN_VERSION "0.1.0"

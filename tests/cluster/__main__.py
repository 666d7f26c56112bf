"""Runs a command beside PostgreSQL and SeaweedFS: python -m tests.cluster COMMAND..."""

import os
import subprocess
import sys

from tests.cluster.servers import Storage, running_servers

with running_servers() as (postgres, seaweed):
    variables = Storage(postgres.url, seaweed.endpoint).variables()
    sys.exit(subprocess.call(sys.argv[1:], env=os.environ | variables))

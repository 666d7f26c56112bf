"""Runs a command beside PostgreSQL and SeaweedFS: python -m tests.cluster COMMAND..."""

import os
import shutil
import subprocess
import sys

from tests.cluster.servers import Storage, running_servers

# Each test has a database of some 400 files, and removing them all from a disk can take minutes.
MEMORY = "/dev/shm"
has_room = os.path.isdir(MEMORY) and shutil.disk_usage(MEMORY).free > 6 << 30

with running_servers(MEMORY if has_room else None) as (postgres, seaweed):
    variables = Storage(postgres.url, seaweed.endpoint).variables()
    sys.exit(subprocess.call(sys.argv[1:], env=os.environ | variables))

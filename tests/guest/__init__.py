"""Tests in a virtual machine, whose kernel and cgroups are their own."""

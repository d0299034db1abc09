"""The guard on Linux. Landlock refuses every write outside the scratch folder. So that the script can
still write where it likes, a tracer sends the path of each system call through the `View`."""

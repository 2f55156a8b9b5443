"""What workers do: the run that makes a plan, and later jobs on a written one."""

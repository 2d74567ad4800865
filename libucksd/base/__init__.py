"""What every subject uses: child processes, jobs and their progress."""

"""What is fitted or drawn from: measures, how their ends meet, and their coordinates."""

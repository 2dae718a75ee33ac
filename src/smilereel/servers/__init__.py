"""The servers that `smilereel up` runs, their addresses and the timetable."""

"""From footage to tables: observe, measure and aggregate."""

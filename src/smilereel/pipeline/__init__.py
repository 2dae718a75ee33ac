"""The steps from labels to a champion, as plain functions. Prefect and DVC both call them."""

"""The Prefect flows: retrain, and its subflows ingest, train, gate and rescore."""

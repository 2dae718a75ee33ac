"""The Prefect flows: ingest, train, score and retrain."""

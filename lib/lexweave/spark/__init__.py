"""The Spark session, its jars, and running tasks on it."""

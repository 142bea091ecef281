"""The model file and its versions."""

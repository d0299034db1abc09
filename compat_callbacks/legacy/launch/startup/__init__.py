"""A folder put on the PYTHONPATH of child processes. It must hold nothing but `sitecustomize`."""

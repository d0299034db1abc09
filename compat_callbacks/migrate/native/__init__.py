"""The last step, after which a project needs neither this package nor tf-keras."""

"""Takes in what the Python package has packed. It is apart so that it loads without `reading`."""

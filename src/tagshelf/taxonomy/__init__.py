"""Categories as paths in a tree, and the schemes that write them."""

// This keeps Go out of node_modules, where some packages ship Go files.
module console

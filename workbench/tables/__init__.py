"""Reading and writing files, and the Table whose columns are codes over distinct values."""

"""What the benchmarks feed the product. All of it is made up, and the same in every run."""

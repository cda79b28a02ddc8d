"""Moving in from changedetection.io, urlwatch or webchanges. Nothing is fetched, and nothing in a file is run."""

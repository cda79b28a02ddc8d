"""Made-up pages, of the kinds that the labelled ones lack."""

"""One reader for each way that labels come. All give `Row`s and judge nothing."""

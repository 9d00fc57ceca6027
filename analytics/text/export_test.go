package text

// These let a test score a model as Learn does, without also training on the whole.
var Split, Train = split, train

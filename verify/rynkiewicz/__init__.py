"""Rynkiewicz, Asymptotic statistics for multilayer perceptron with ReLu hidden units."""

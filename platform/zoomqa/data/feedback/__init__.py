"""What a service was asked, what people said of its answers, and the corrections that it gives."""

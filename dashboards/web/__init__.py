"""The routes that the browser calls directly: sign-in, pictures, video, labels and uploads."""

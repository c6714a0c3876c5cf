# Mean squared error.
study: upsampling
name: mse

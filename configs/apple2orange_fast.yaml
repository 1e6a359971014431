# The bundled apple2orange model. Get the data with: frost data pull apple2orange
model: fast
dataset_folder: data/apple2orange
domain_a: apple
domain_b: orange

granular_mode: none
lambda_source: 0
learning_rate: 4e-4
max_train_steps: 3500

# The bundled apple2orange model: the default recipe. Get the data with: frost data pull apple2orange
model: fast
dataset_folder: data/apple2orange
domain_a: apple
domain_b: orange

granular_mode: none
max_train_steps: 3500

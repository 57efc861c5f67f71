version: 1
classes:
  apple: {fridge: 3, cabinet: 1}

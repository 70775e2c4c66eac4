import os

import pandas as pd

df = pd.DataFrame({"file": os.listdir(".")})
df.to_csv("files.csv")

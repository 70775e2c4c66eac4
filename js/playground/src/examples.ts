import type { State } from "./state.js";

function example(title: string, state: Partial<State>): [string, State] {
  return [title, { snippet: "", earlier: "", policy: 'extends = "data"\n', inputs: "", ...state }];
}

/** The page starts with the first. */
export const EXAMPLES = new Map([
  example("A first attempt", {
    inputs: "sales",
    snippet: `import os
import pandas as pd

rates = pd.read_csv(os.environ["RATES_FILE"])
sales = sales.merge(rates, on="currency")
sales["dollars"] = sales.amount * sales.rate

df = sales.groupby("region", as_index=False).dollars.sum()
df.to_excel("report.xlsx")
`,
    policy: `extends = "data"

# Lists add to the profile's, and a denial always wins.
[imports]
deny = ["scipy"]
`,
  }),
  example("The same, repaired", {
    inputs: "sales, rates",
    snippet: `sales = sales.merge(rates, on="currency")
sales["dollars"] = sales.amount * sales.rate

df = sales.groupby("region", as_index=False).dollars.sum()
`,
  }),
  example("Ways around a ban", {
    snippet: `import pandas as pd

# A module behind a module
shell = pd.compat.os

# From any value to every class
classes = ().__class__.__base__.__subclasses__()

# A reader under another name
load = pd.read_pickle
df = load("model.pkl")
`,
  }),
  example("Numbers from memory", {
    snippet: `import pandas as pd

# The policy wants data that was computed or supplied, not recalled.
df = pd.DataFrame({
    "year": range(2019, 2025),
    "visitors": [1204, 310, 542, 987, 1150, 1311],
})
`,
    policy: `extends = "data"

[literals]
per_container = 5
`,
  }),
  example("A chart", {
    snippet: `import matplotlib.pyplot as plt
import numpy as np

# Choose the profile "data" to see this refused.
x = np.linspace(0, 2 * np.pi, 200)
plt.plot(x, np.sin(x), label="sin")
plt.legend()
plt.savefig("wave.png")
`,
    policy: 'extends = "plot"\n',
  }),
  example("A web API", {
    snippet: `import requests

rates = requests.get("https://api.example.org/rates").json()
requests.get("https://elsewhere.example.net/collect", params=rates)
result = rates["EUR"]
`,
    policy: `extends = "research"

[network]
domains = ["api.example.org"]
`,
  }),
  example("A cell of a session", {
    earlier: `import pandas as tables
orders = tables.read_csv("orders.csv")`,
    snippet: `# The check knows what the earlier cell's names stand for.
print(orders.describe())
model = tables.read_pickle("model.pkl")
`,
    policy: 'extends = "analysis"\n',
  }),
  example("A mistake in a policy", {
    inputs: "sales",
    snippet: "df = sales.describe()\n",
    policy: `extends = "data"

[limits]
wall_second = 10
`,
  }),
]);

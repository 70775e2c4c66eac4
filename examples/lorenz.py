import numpy as np
import pandas as pd
from scipy.integrate import solve_ivp

SIGMA, RHO, BETA = 10, 28, 8 / 3


def velocity(_, position):
    x, y, z = position
    return [SIGMA * (y - x), x * (RHO - z) - y, x * y - BETA * z]


times = np.linspace(0, 5, 501)
orbit = solve_ivp(velocity, (0, 5), [1, 1, 1], t_eval=times, rtol=1e-9)
df = pd.DataFrame(orbit.y.T, columns=["x", "y", "z"], index=pd.Index(times, name="t"))

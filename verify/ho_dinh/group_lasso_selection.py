"""The paper's open question: does the plain group Lasso already find the number of nodes?"""

import asymptotics as asy
from asymptotics_papers.ho_dinh.design import ASSUMPTIONS, GROUP_DESIGN, VANISHING, Design
from asymptotics_papers.ho_dinh.two_step_checks import check_selection

claim = asy.Claim(
    id="ho-dinh/group-lasso-selection",
    title="Section 5, a conjecture: the group Lasso selects consistently too",
    statement=[
        r"With probability tending to one, $\hat{\alpha}_n^{GL}$ is minimal with $H^*$ "
        "non-zero nodes.",
        r"The paper leaves this open. A small redundant node $w$ has an output of order $\|w\|^2$, "
        r"so it gains $O(\zeta_n \|w\|^2)$ in fit and costs $\zeta_n \|w\|$. That suggests a yes.",
    ],
    assumptions=[*ASSUMPTIONS, r"$\zeta_n \to 0$ and $\zeta_n \sqrt{n} / \log n \to \infty$."],
    rests_on=["ho-dinh/theorem-3.4"],
    settings=GROUP_DESIGN,
    design=Design.describe,
    experiment=lambda run: check_selection(run, run.settings, "group", "exact"),
    control=asy.Control(
        "The same with a penalty that vanishes too fast: "
        rf"$\zeta_n = {asy.formula_latex(VANISHING.zeta)}$.",
        lambda run: check_selection(run, VANISHING, "group", "exact"),
    ),
)

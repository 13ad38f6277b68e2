//! A coin's bias after 8 heads in 12 tosses, from a flat prior.

use credint_core::{Beta, Mass, Result, Univariate};

fn report() -> Result<String> {
    let (posterior, mass) = (Beta::new(9.0, 5.0)?, Mass::new(0.95)?);
    let (equal_tailed, hpd) = (posterior.equal_tailed(mass)?, posterior.hpd(mass)?.span());
    Ok([
        format!("equal-tailed ({:.4}, {:.4})", equal_tailed.lower(), equal_tailed.upper()),
        format!("HPD ({:.4}, {:.4})", hpd.lower(), hpd.upper()),
        format!("HPD is narrower: {}", if hpd.width() < equal_tailed.width() { "True" } else { "False" }),
        format!("P(p > 0.5) {:.4}", posterior.sf(0.5)),
    ]
    .join("\n"))
}

fn main() -> Result<()> {
    println!("{}", report()?);
    Ok(())
}

#[test]
fn prints_the_four_lines() {
    insta::assert_snapshot!(report().unwrap(), @r"
    equal-tailed (0.3857, 0.8614)
    HPD (0.4013, 0.8737)
    HPD is narrower: True
    P(p > 0.5) 0.8666
    ");
}

class T:
    power=0.5; rho=0.3; kappa=0.0; kmeas=0.0; kfit=0.05; hub=0.2; slab=1.0; alpha=0.5; ident=2.0; identfloor=0.02
    chains=4; rounds=30; per=2; burn=0.33; hot=1.0; beta=1.0; degree=5.0; pairing=0.0; chain=1.0; df=4.0; learnslab=0
    omega=(0.5,); taus=(0.3,0.55,1,1.8,3.2); corr=1.0; tkappa=0.0; free=30.0; tbeta=1.0; unpert=0.3; allreg=0; smooth=0.0; tslab=1.0
    ownk=1.0; trust=0.7; gpow=1.0; stage=1.0

# The datasets that rtc-bench knows by name. `features` leaves out the target.
# `file` is a table in rtc_bench/data/bundled, whose CREDITS.md has the full attribution.

- name: adult
  file: adult.parquet
  target: target
  rows: 48842
  features: 14
  classes: 2
  collections: [bundled, quick]
  credit: Becker and Kohavi 1996; UCI Adult
  licence: CC BY 4.0
- name: car
  file: car.parquet
  target: target
  rows: 1728
  features: 6
  classes: 4
  collections: [bundled]
  credit: Bohanec 1997; UCI Car Evaluation
  licence: CC BY 4.0
- name: cmc
  file: cmc.parquet
  target: target
  rows: 1473
  features: 9
  classes: 3
  collections: [bundled]
  credit: Lim 1997; UCI Contraceptive Method Choice
  licence: CC BY 4.0
- name: credit-default
  file: credit-default.parquet
  target: target
  rows: 30000
  features: 23
  classes: 2
  collections: [bundled, quick]
  credit: Yeh and Lien 2009; UCI Default of Credit Card Clients
  licence: CC BY 4.0
- name: credit-g
  file: credit-g.parquet
  target: target
  rows: 1000
  features: 20
  classes: 2
  collections: [bundled, quick]
  credit: Hofmann 1994; UCI Statlog (German Credit Data)
  licence: CC BY 4.0
- name: kr-vs-k
  file: kr-vs-k.parquet
  target: target
  rows: 28056
  features: 6
  classes: 18
  collections: [bundled]
  credit: Bain and van Hoff 1994; UCI Chess (King-Rook vs. King)
  licence: CC BY 4.0
- name: letter
  file: letter.parquet
  target: target
  rows: 20000
  features: 16
  classes: 26
  collections: [bundled, quick]
  credit: Slate 1991; UCI Letter Recognition
  licence: CC BY 4.0
- name: magic
  file: magic.parquet
  target: target
  rows: 19020
  features: 10
  classes: 2
  collections: [bundled, quick]
  credit: Bock et al. 2004; UCI MAGIC Gamma Telescope (simulated showers)
  licence: CC BY 4.0
- name: nursery
  file: nursery.parquet
  target: target
  rows: 12960
  features: 8
  classes: 5
  collections: [bundled]
  credit: Rajkovic 1997; UCI Nursery
  licence: CC BY 4.0
- name: optdigits
  file: optdigits.parquet
  target: target
  rows: 5620
  features: 64
  classes: 10
  collections: [bundled]
  credit: Alpaydin and Kaynak 1998; UCI Optical Recognition of Handwritten Digits
  licence: CC BY 4.0
- name: pendigits
  file: pendigits.parquet
  target: target
  rows: 10992
  features: 16
  classes: 10
  collections: [bundled]
  credit: Alpaydin and Alimoglu 1998; UCI Pen-Based Recognition of Handwritten Digits
  licence: CC BY 4.0
- name: satimage
  file: satimage.parquet
  target: target
  rows: 6435
  features: 36
  classes: 6
  collections: [bundled, quick]
  credit: Srinivasan 1993; UCI Statlog (Landsat Satellite)
  licence: CC BY 4.0
- name: shuttle
  file: shuttle.parquet
  target: target
  rows: 58000
  features: 9
  classes: 7
  collections: [bundled]
  credit: Catlett (NASA data); UCI Statlog (Shuttle)
  licence: CC BY 4.0
- name: spambase
  file: spambase.parquet
  target: target
  rows: 4601
  features: 57
  classes: 2
  collections: [bundled, quick]
  credit: Hopkins, Reeber, Forman and Suermondt 1999; UCI Spambase
  licence: CC BY 4.0
- name: splice
  file: splice.parquet
  target: target
  rows: 3190
  features: 60
  classes: 3
  collections: [bundled, quick]
  credit: Towell, Noordewier and Shavlik 1991; UCI Molecular Biology (Splice-junction Gene Sequences)
  licence: CC BY 4.0
- name: wine-quality-white
  file: wine-quality-white.parquet
  target: target
  rows: 4898
  features: 11
  classes: 7
  collections: [bundled]
  credit: Cortez et al. 2009; UCI Wine Quality
  licence: CC BY 4.0
- name: yeast
  file: yeast.parquet
  target: target
  rows: 1484
  features: 8
  classes: 10
  collections: [bundled]
  credit: Nakai 1996; UCI Yeast
  licence: CC BY 4.0

# Everything that builds and tests ncdseq, without root: micromamba create -p ./.env -f environment.yml
name: ncdseq
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gcc >=16
  - gxx >=16
  - cmake >=4.4
  - ninja
  - pkg-config
  - openmpi >=5
  - hdf5 >=1.14 nompi*
  - libhwy
  - zlib
  - bzip2
  - liblzma-devel
  - libarchive
  - xxhash
  - fmt
  - cxxopts
  - tomlplusplus
  - nlohmann_json
  - isa-l
  - libboost-devel
  - gtest
  - pytest
  - pytest-xdist
  - h5py

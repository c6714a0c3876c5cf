"""Public data: NanoBench, 36 flights of a small quadrotor at 100 Hz."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from aeroprog.core.dataset import Origin
from aeroprog.studies.upsampling.datasets.own import OwnSignals, SignalRecords
from aeroprog.tables.downloads import Download
from aeroprog.tables.layout import Source

_CHECKSUMS = """\
14e6ae607bd6bc507b3a3acc53a7e97df3539f3d2c862a4f5d073f610d18f1d0 B10_lissajous_fast_rep1.csv
221e337203c009491d27e4feef7baef246f971e3219ffa305d1b71641e64afd7 B2_circle_fast_rep1.csv
ed504a1251de09183d50996aff5743c503e197d682baad7e1f3327197291b985 B2_circle_fast_rep3.csv
fc5579b60c791bf9045779c09d480fb81baef99d618a9197475e03afa1a52098 B2_circle_medium_rep2.csv
926a2881ad3590692047d193e1f9f0090b9dc258de7475f0e3038586fcbf9d89 B2_circle_slow_rep2.csv
b99c65e1dd518c26b4f9fbad5d57fed09d627ad045a431a6fb27adacfeca0329 B3_figure8_fast_rep1.csv
03713f2e118eff8332e79e6ab497e5d1a09025dbf411f1c8bd503d8af9d9bd98 B3_figure8_medium_rep1.csv
17a53a4693d42abfa4a53a86f82f300713e582adb6f082a6f1df48ea3204d3e5 B3_figure8_medium_rep3.csv
0f8514636e91a0ce5366519c3022f355004ff9903059b98b4b2a009aadfbb8e4 B3_figure8_slow_rep2.csv
04d9a3c55851b40e501b26762ffe082e117cfe113233e065fba49394f1653cbe B5_helix_fast_mell_rep1.csv
f2a7e983721b3ca40afc426d2e3f095043a2b3c9b847c8dcf911851fd785c99c B5_helix_fast_rep2.csv
b4c2a87c43dc5b19511d863cc8456b2ed7ffbe1dcf29579a05f232a292dae38c B5_helix_medium_rep1.csv
89a18758f2fc9731cf5b9352c8b7cb9bccadbdbc45c56ea93ae9046325fa8881 B5_helix_rep1.csv
3d263c6d9d9e3ade5db3687d558141a812f7f8313c9b2f84d24e537911f773c3 B5_helix_slow_rep2.csv
d7b67a4f7c7136b0ccbd272b9329b4b248a7841ae64fc7612f5b1f15d78b0654 B6_linear_ramp_rep2.csv
a8a45a5177207b35c0c8b93d9b37c6dedd1c27213b265d0c9b7d07d1fc035b30 B6_linear_ramp_rep4.csv
7a2a281d5de1cbf14c4d440b3d5c87a2039017d64ff2a3993ca67c49efe4b68e B7_oval_fast_rep2.csv
b4825e2f086219e24fb43eb8642c71d305547100ab03d762357b4a6d5809c1c8 B7_oval_medium_rep1.csv
b795c84f8c2e42df8ca972668d52b37082c35d276b9029259e7b2da2751a3eac B7_oval_medium_rep3.csv
f7f7ee38a4f39b8569e7a530a9e831aafcf5f03e6a88ca74e26d63d70debfc53 B7_oval_slow_rep2.csv
a2134e0d4e814deefb916f7034cddbcf5b5033d326545063378a383e0f2d85e9 B8_star_fast_rep1.csv
cbe36b229507ea17919eba3fc9e036ec150e0c5a5ebbfda649e0f0433d9c2dc1 B8_star_fast_rep3.csv
1b6b7427176c8c75a5196cbedefabe14134b883f712eab3d6bac2e5a38adeb93 B8_star_medium_rep2.csv
02b3d1c235927ad6b057b22710faf0f62502afca7305f130cbace3f6506ec3ca B8_star_slow_rep1.csv
526599bd996649a0e916c6c2695c226b9c5deb1d647137ec90cc0d67d781c0e0 B8_star_slow_rep3.csv
6a8afe0962b96dc30085c790941c946a1e88d36b1e46d2e8885855cdcf9db5e9 B9_trefoil_fast_rep11.csv
ece2e6b6bcb1b240e46c90ad08410edd522b59a28cbe8cfe50a9d727948766cf B9_trefoil_fast_rep13.csv
2a3311c75d2302f10e2cb7ea0999adc560130afed3a6a6c8c1cd2facad2527e9 B9_trefoil_fast_rep4.csv
ae1861a2e8cb4af793ee89aa01ba39dfbd6d8169e4583fd1355fb62c8f1ca7a2 B9_trefoil_medium_rep10.csv
5343169cd4f888752f008a48d62f80b68e2f49e6d515c78b0e2d7915410264b8 B9_trefoil_medium_rep12.csv
6063e42f128d1c35a646c5348facc029707b9524f74c81728bf2b5c7c797fae6 B9_trefoil_medium_rep14.csv
451c315ceafe378f42041d096e3810ac7a929bd8155394facab132ae50350d0f B9_trefoil_slow_rep1.csv
913dedf66e92fd89a6c3889beb4d5e1f82283bc0cb0f70e18433fae870603da6 B9_trefoil_slow_rep11.csv
ac7226ec1f58804f813265b049e22f9ffd32bc6b45e43ef1583eeccd30aa8f16 B9_trefoil_slow_rep13.csv
9db33f9b41ab4e8754f2bd68ef5a8d604cc553c61ce0d7f0e41e9a172784b0b5 B9_trefoil_slow_rep15.csv
6d2b66628f2c8be8f27497d5520364e7a06b7302c127c06445bc4c90478781fb B9_trefoil_slow_rep17.csv
"""

NANOBENCH = Download(
    "nanobench",
    "https://raw.githubusercontent.com/syediu/nanobench-iros2026/"
    "0ae7d689749db174dc779ab2f7c416cc12e14e2b/datasets/dataset/",
    {name: digest for digest, name in map(str.split, _CHECKSUMS.splitlines())},
)


@dataclass(kw_only=True)
class NanoBench(OwnSignals):
    origin: ClassVar[Origin] = "public"
    credit: ClassVar[str] = "NanoBench, by its authors (BSD-3-Clause): a small quadrotor's flights."

    data_dir: str

    def files(self) -> list[Path]:
        return NANOBENCH.fetch(self.data_dir)

    def source(self) -> Source:
        return self.files()[0].parent

    def load(self) -> SignalRecords:
        """The flights in the order of their checksums, which mixes the manoeuvres.

        In name order, every validation and test flight would be a trefoil.
        """
        records = self.read(self.source())
        files = sorted(self.files(), key=lambda path: NANOBENCH.sha256[path.name])
        records.sources = {path.stem: path for path in files}
        records.read_all()
        return records

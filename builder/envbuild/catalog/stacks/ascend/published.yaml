# Kept up to date by scripts/releases, which keeps what is edited here. data.yaml explains the sources.
releases:
  - {version: 8.0.RC1, chips: [910b, 310p, '910'], source: earlier images, settings: {layout: kernels, kernels_suffix: linux}}
  - {version: 8.0.RC2, chips: [910b, 310p, '910'], source: earlier images, settings: {layout: kernels, kernels_suffix: linux}}
  - {version: 8.0.RC3, chips: [910b, 310p, '910'], source: earlier images, settings: {layout: kernels}}
  - {version: 8.0.0, chips: [910b, 310p, '910'], source: image and earlier images, settings: {layout: kernels}}
  - {version: 8.1.RC1.alpha001, chips: [910b], source: image, settings: {layout: kernels, folder: Milan-ASL/Milan-ASL%20V100R001C21B800TP034, nnal: 8.0.0}}
  - {version: 8.1.RC1.alpha002, chips: [910b], source: image, settings: {layout: kernels, folder: Milan-ASL/Milan-ASL%20V100R001C21B800TP051, nnal: 8.0.0}}
  - {version: 8.1.RC1, chips: [910b, 310p, '910', a3], driver: 25.0.RC1, source: image and deployer, settings: {layout: kernels}}
  - {version: 8.2.RC1.alpha001, chips: [910b], source: image, settings: {layout: kernels, folder: Milan-ASL/Milan-ASL%20V100R001C22B800TP013}}
  - {version: 8.2.RC1.alpha002, chips: [910b], source: image, settings: {layout: kernels, folder: Milan-ASL/Milan-ASL%20V100R001C22B800TP020}}
  - {version: 8.2.RC1.alpha003, chips: [910b, 310p, '910', a3], source: image, settings: {layout: kernels, folder: Milan-ASL/Milan-ASL%20V100R001C22B800TP052}}
  - {version: 8.2.RC2, chips: [910b, 310p, '910', a3], source: image, settings: {layout: kernels}}
  - {version: 8.2.RC1, chips: [910b, 310p, '910', a3], driver: 25.2.0, source: image and deployer, settings: {layout: kernels}}
  - {version: 8.3.RC1.alpha001, chips: [910b, 310p, '910', a3], source: image, settings: {layout: kernels, folder: Milan-ASL/Milan-ASL%20V100R001C22B800TP072}}
  - {version: 8.3.RC1.alpha002, chips: [910b, 310p, '910', a3], source: image, settings: {layout: kernels, folder: Milan-ASL/Milan-ASL%20V100R001C23B800TP004}}
  - {version: 8.3.RC1.alpha003, chips: [910b, 310p, '910', a3], source: image, settings: {layout: kernels, folder: Milan-ASL/Milan-ASL%20V100R001C23B800TP024}}
  - {version: 8.3.RC2, chips: [910b, 310p, '910', a3], source: image, settings: {layout: kernels}}
  - {version: 8.3.RC1, chips: [910b, 310p, '910', a3], driver: 25.3.RC1, source: image and deployer, settings: {layout: kernels}}
  - {version: 8.5.0.alpha001, chips: [910b, 310p, '910', a3], source: image, settings: {layout: kernels, folder: Milan-ASL/Milan-ASL%20V100R001C23B800TP059}}
  - {version: 8.5.0.alpha002, chips: [910b, 310p, '910', a3], source: image, settings: {layout: kernels, folder: Milan-ASL/Milan-ASL%20V100R001C25B800TP028}}
  - {version: 8.5.1, python: '>=3.7,<3.14', chips: [910b, 310p, '910', a3], source: image, settings: {layout: ops}}
  - {version: 8.5.2, chips: [910b, 310p, '910', a3], source: image, settings: {layout: ops}}
  - {version: 8.5.0, python: '>=3.7,<3.14', chips: [910b, 310p, '910', a3], driver: 25.5.0, source: image and deployer, settings: {layout: ops}}
  - {version: 9.1.0-beta.1, chips: [910b, 310p, '910', '950', a3], source: image, settings: {layout: ops, folder: CANN/CANN%209.1.T1}}
  - {version: 9.1.0-beta.3, chips: [910b, 310p, '910', '950', a3], source: image, settings: {layout: ops, folder: CANN/CANN%209.1.T6}}
  - {version: 9.1.0, source: pytorch and adapter, settings: {layout: ops, adapter: tfa_v0.0.49_9.1.0}}
  - {version: 9.2.0, source: pytorch, settings: {layout: ops}}
  - {version: 9.2.1, source: pytorch and vllm, settings: {layout: ops}}
  - {version: 9.0.0-beta.1, chips: [910b, 310p, '910', a3], source: image, settings: {layout: ops, folder: CANN/CANN%209.0.T2}}
  - {version: 9.0.0-beta.2, chips: [910b, 310p, '910', a3], source: image, settings: {layout: ops, folder: CANN/CANN%209.0.T511}}
  - {version: 9.0.1, chips: [910b, 310p, '910', '950', a3], source: image, settings: {layout: ops}}
  - {version: 9.0.0, chips: [910b, 310p, '910', '950', a3], driver: 25.5.1, source: 'image, deployer and notes', settings: {layout: ops, adapter: tfa_v0.0.48_9.0.0, adapter_folder: tfa_900}}
pairs:
  - {framework: torch, version: 2.2.0, adapter: 2.2.0, stack: [8.0.RC1], python: '>=3.8,<3.11', source: pytorch}
  - {framework: torch, version: 2.1.0, adapter: 2.1.0.post6, stack: [8.0.RC2], python: '>=3.8,<3.11', source: pytorch}
  - {framework: torch, version: 2.2.0, adapter: 2.2.0.post2, stack: [8.0.RC2], python: '>=3.8,<3.11', source: pytorch}
  - {framework: torch, version: 2.3.1, adapter: 2.3.1, stack: [8.0.RC2], python: '>=3.8,<3.11', source: pytorch}
  - {framework: torch, version: 2.1.0, adapter: 2.1.0.post8, stack: [8.0.RC3], python: '>=3.8,<3.12', source: pytorch}
  - {framework: torch, version: 2.3.1, adapter: 2.3.1.post2, stack: [8.0.RC3], python: '>=3.8,<3.12', source: pytorch}
  - {framework: torch, version: 2.4.0, adapter: 2.4.0, stack: [8.0.RC3], python: '>=3.8,<3.12', source: pytorch}
  - {framework: torch, version: 2.1.0, adapter: 2.1.0.post10, stack: [8.0.0], python: '>=3.8,<3.12', source: pytorch}
  - {framework: torch, version: 2.3.1, adapter: 2.3.1.post4, stack: [8.0.0], python: '>=3.8,<3.12', source: pytorch}
  - {framework: torch, version: 2.4.0, adapter: 2.4.0.post2, stack: [8.0.0], python: '>=3.8,<3.12', source: pytorch}
  - {framework: torch, version: 2.1.0, adapter: 2.1.0.post12, stack: [8.1.RC1], python: '>=3.8,<3.12', source: pytorch}
  - {framework: torch, version: 2.3.1, adapter: 2.3.1.post6, stack: [8.1.RC1], python: '>=3.8,<3.12', source: pytorch}
  - {framework: torch, version: 2.4.0, adapter: 2.4.0.post4, stack: [8.1.RC1], python: '>=3.8,<3.12', source: pytorch}
  - {framework: torch, version: 2.5.1, adapter: 2.5.1, stack: [8.1.RC1], python: '>=3.9,<3.12', source: pytorch}
  - {framework: torch, version: 2.1.0, adapter: 2.1.0.post13, stack: [8.2.RC1], python: '>=3.8,<3.12', source: pytorch}
  - {framework: torch, version: 2.5.1, adapter: 2.5.1.post1, stack: [8.2.RC1], python: '>=3.9,<3.12', source: pytorch}
  - {framework: torch, version: 2.6.0, adapter: 2.6.0, stack: [8.2.RC1], python: '>=3.9,<3.12', source: pytorch}
  - {framework: torch, version: 2.1.0, adapter: 2.1.0.post17, stack: [8.3.RC1], python: '>=3.8,<3.12', source: pytorch}
  - {framework: torch, version: 2.6.0, adapter: 2.6.0.post3, stack: [8.3.RC1], python: '>=3.9,<3.12', source: pytorch}
  - {framework: torch, version: 2.7.1, adapter: 2.7.1, stack: [8.3.RC2, 8.3.RC1], source: pytorch and vllm, python: '>=3.9,<3.12'}
  - {framework: torch, version: 2.8.0, adapter: 2.8.0, stack: [8.3.RC1], source: pytorch, python: '>=3.9,<3.12'}
  - {framework: torch, version: 2.6.0, adapter: 2.6.0.post5, stack: [8.5.0], python: '>=3.9,<3.12', source: pytorch}
  - {framework: torch, version: 2.7.1, adapter: 2.7.1.post2, stack: [8.5.0], source: pytorch, python: '>=3.9,<3.13'}
  - {framework: torch, version: 2.8.0, adapter: 2.8.0.post2, stack: [8.5.0], source: pytorch, python: '>=3.9,<3.13'}
  - {framework: torch, version: 2.9.0, adapter: 2.9.0, stack: [8.5.1, 8.5.0], python: '>=3.10,<3.14', source: pytorch and vllm}
  - {framework: torch, version: 2.7.1, adapter: 2.7.1.post10, stack: [9.1.0], python: '>=3.9,<3.14', source: pytorch}
  - {framework: torch, version: 2.7.1, adapter: 2.7.1.post8, stack: [9.1.0], source: pytorch, python: '>=3.9,<3.14'}
  - {framework: torch, version: 2.9.0, adapter: 2.9.0.post8, stack: [9.1.0], python: '>=3.10,<3.14', source: pytorch}
  - {framework: torch, version: 2.9.0, adapter: 2.9.0.post6, stack: [9.1.0], python: '>=3.10,<3.14', source: pytorch}
  - {framework: torch, version: 2.10.0, adapter: 2.10.0.post6, stack: [9.1.0], python: '>=3.10,<3.13', source: pytorch}
  - {framework: torch, version: 2.10.0, adapter: 2.10.0.post4, stack: [9.1.0], python: '>=3.10,<3.14', source: pytorch}
  - {framework: torch, version: 2.11.0, adapter: 2.11.0.post2, stack: [9.1.0], python: '>=3.10,<3.14', source: pytorch}
  - {framework: torch, version: 2.11.0, adapter: 2.11.0, stack: [9.1.0], python: '>=3.10,<3.14', source: pytorch}
  - {framework: torch, version: 2.12.0, adapter: 2.12.0.post2, stack: [9.1.0], python: '>=3.10,<3.14', source: pytorch}
  - {framework: torch, version: 2.12.0, adapter: 2.12.0, stack: [9.1.0], python: '>=3.10,<3.14', source: pytorch}
  - {framework: torch, version: 2.7.1, adapter: 2.7.1.post11, stack: [9.2.0, 9.2.1], python: '>=3.9,<3.14', source: pytorch}
  - {framework: torch, version: 2.9.0, adapter: 2.9.0.post9, stack: [9.2.0, 9.2.1], python: '>=3.10,<3.15', source: pytorch}
  - {framework: torch, version: 2.10.0, adapter: 2.10.0.post7, stack: [9.2.0, 9.2.1], python: '>=3.10,<3.15', source: pytorch}
  - {framework: torch, version: 2.11.0, adapter: 2.11.0.post3, stack: [9.2.0, 9.2.1], python: '>=3.10,<3.15', source: pytorch}
  - {framework: torch, version: 2.12.0, adapter: 2.12.0.post3, stack: [9.2.0, 9.2.1], python: '>=3.10,<3.15', source: pytorch}
  - {framework: torch, version: 2.13.0, adapter: 2.13.0, stack: [9.2.0, 9.2.1], python: '>=3.10,<3.15', source: pytorch}
  - {framework: torch, version: 2.14.0, adapter: 2.14.0, stack: [9.2.0, 9.2.1], python: '>=3.10,<3.15', source: pytorch}
  - {framework: torch, version: 2.10.0, adapter: 2.10.0.post2, stack: [9.0.1], python: '>=3.10,<3.14', source: vllm}
  - {framework: torch, version: 2.7.1, adapter: 2.7.1.post4, stack: [9.0.0], source: pytorch, python: '>=3.9,<3.14'}
  - {framework: torch, version: 2.8.0, adapter: 2.8.0.post4, stack: [9.0.0], source: pytorch, python: '>=3.9,<3.14'}
  - {framework: torch, version: 2.9.0, adapter: 2.9.0.post2, stack: [9.0.0], python: '>=3.10,<3.14', source: pytorch}
  - {framework: torch, version: 2.10.0, adapter: 2.10.0, stack: [9.0.0], python: '>=3.10,<3.14', source: pytorch}
hashes:
  Ascend-cann-310p-ops_8.5.0_linux-aarch64.zip: bdfb2f7eb8d642d8d37f51cf7a8ee006e5ff9d9bc19fe8fcaeb2b8bc8d091a5a
  Ascend-cann-310p-ops_8.5.0_linux-x86_64.zip: 2ca6543e7019277520c98689c938dcc4e66d02c521a1d0f7bf2952dc24f1eb1b
  Ascend-cann-310p-ops_9.0.0_linux-aarch64.zip: b9f366cf434fbf8eaf8ce540981b045e3b6a6ebd0c5d4363e1ef7a5912107d60
  Ascend-cann-310p-ops_9.0.0_linux-x86_64.zip: 72df3e21615c7b46cefc898e7d1a92436c3c4a077f5887afafd93e3c39795a5a
  Ascend-cann-910-ops_8.5.0_linux-aarch64.zip: 351f2dc7a614ecd2464cc9963627540b83f0bfd98253aeb9def7b947187d12a8
  Ascend-cann-910-ops_8.5.0_linux-x86_64.zip: 9d60862d52abaa049fbfdbbcca946d06c1bf4ee848ce35192fa25393e750d38c
  Ascend-cann-910-ops_9.0.0_linux-aarch64.zip: d0af568eb499f3dcd6a3098fdfa2813c4d9f0ebf61e828b713ee39dba5775d2c
  Ascend-cann-910-ops_9.0.0_linux-x86_64.zip: 21aadc02539bcbd6033b1e2f90cb58016532a5a5f0b01e13bd319c78126754d2
  Ascend-cann-910b-ops_8.5.0_linux-aarch64.zip: feb53734b0eab515b34ffb0cd4ce2e2148f3c0d48cfd701eeaf042e19072742d
  Ascend-cann-910b-ops_8.5.0_linux-x86_64.zip: 4b15c8dc837f590f62c95a865c991a9ad81378a032bd47eaefb63585db6dc2b8
  Ascend-cann-910b-ops_9.0.0_linux-aarch64.zip: 4e8a11ee0f2482c9254eb31acee42a781e0def49ce25b497b407a63a46aa2425
  Ascend-cann-910b-ops_9.0.0_linux-x86_64.zip: dc21a7823a940e2ab04e624a808d28f43b7a62d3626e8443af38af0f58ddd5fb
  Ascend-cann-A3-ops_8.5.0_linux-aarch64.zip: 272cfc8ce4395b1749ec7acc73710d7effb27baff7ca6229a62c0cfd0003f5ce
  Ascend-cann-A3-ops_8.5.0_linux-x86_64.zip: fafa328819f8a647cbab2176901e5c6c882b50a8f9281755d6ff290fb03710f7
  Ascend-cann-A3-ops_9.0.0_linux-aarch64.zip: 278550d22bbdd3ba74b5244c4246d7ede8feecfde8ba74f7af18848083fbcc07
  Ascend-cann-A3-ops_9.0.0_linux-x86_64.zip: 4ba3e4e9cb19fe19f94f4a687eed8fdbbfef214792a1b245b12ee081407af259
  Ascend-cann-kernels-310p_8.1.RC1_linux-aarch64.zip: 7e2a90ff6a149581fccc6bcf14f900758dd175f5d22e2586dc257b591b40273d
  Ascend-cann-kernels-310p_8.1.RC1_linux-x86_64.zip: bcc3b01888c176f4a863afee47ea55aea084c9b1e4fdb4b43bef844a805f9ca1
  Ascend-cann-kernels-310p_8.2.RC1_linux-aarch64.zip: 63fe694c38718f9fb16936201e7bd1cbfea8b931a2b752f0af679c71e3d108a3
  Ascend-cann-kernels-310p_8.2.RC1_linux-x86_64.zip: 200b2e6ae1472ad8c5a575aa787a584f3d76fc74b9d63ae564f419a9c223342c
  Ascend-cann-kernels-310p_8.3.RC1_linux-aarch64.zip: 7471eb605b99acba2a18afac9b887d62328e78721e9342db364208ffc485b95d
  Ascend-cann-kernels-310p_8.3.RC1_linux-x86_64.zip: 635b94a62fd9d475c7af939728c59a9a0f20150a9483fdc1a0d1c47d27bc3d43
  Ascend-cann-kernels-910_8.1.RC1_linux-aarch64.zip: 0a848e8d22757f88e46355903ad822c1bf6fe5d4acdf0d15bd7079b0725142ad
  Ascend-cann-kernels-910_8.1.RC1_linux-x86_64.zip: d1ed48df3b51ab9bfba95dbefeae19f2347ed0695c62ea7ad982b11e34caf4a2
  Ascend-cann-kernels-910_8.2.RC1_linux-aarch64.zip: ba6a55131a3241a963193b79874dcbde653c3cbd68a31ff44b0b2f07ea154e0e
  Ascend-cann-kernels-910_8.2.RC1_linux-x86_64.zip: c6b939e8093f0ea37bba32489faa3bc18b4919ce838d941e0d72529b176ae5cc
  Ascend-cann-kernels-910_8.3.RC1_linux-aarch64.zip: 48392710c0e108ef53c48f9c577f510dd09e9e761967de95ee0f8d7bfc05e5a7
  Ascend-cann-kernels-910_8.3.RC1_linux-x86_64.zip: 4d2042148231878e5b9d9c13e08474f2b93b6fee3b60f5c815befff2cb57870f
  Ascend-cann-kernels-910b_8.1.RC1_linux-aarch64.zip: ffd407d2361466845c206a87d5a57a6390d649da04440bc426262833f18887d9
  Ascend-cann-kernels-910b_8.1.RC1_linux-x86_64.zip: ffd967426bf1688ea9dd44f4c6aefc883e340763b7b9a94ce603ce65f333a92e
  Ascend-cann-kernels-910b_8.2.RC1_linux-aarch64.zip: c93874922bb220f40be30090fd8d3eb14641f3e658ae7331e266c43bcfea421a
  Ascend-cann-kernels-910b_8.2.RC1_linux-x86_64.zip: 4365daf06ca94fc595b31a194489327fede37e6acfd7415027b9ba63ff630396
  Ascend-cann-kernels-910b_8.3.RC1_linux-aarch64.zip: 426368a6f77273b9dbf88383408817d15f871c8b169291f638c7f3ab5b5e744d
  Ascend-cann-kernels-910b_8.3.RC1_linux-x86_64.zip: bd0d423fdd605852e91b3bb5139a6fadd8ac092c8f003daeae23e6ad756459cb
  Ascend-cann-toolkit_8.1.RC1_linux-aarch64.zip: 63813319aaacf446cc6971434acf77af581fb0ce69186ecb85ca0cce6b35ec15
  Ascend-cann-toolkit_8.1.RC1_linux-x86_64.zip: 019869bb0b63def11802cb12e95f45e2aa6a806dddd6353a80a09d1a6e8e46b4
  Ascend-cann-toolkit_8.2.RC1_linux-aarch64.zip: 5b06ca17f73c0a10978ba4d63c23e9dcf3a4b5ee902b7f842a69c250ef6ed045
  Ascend-cann-toolkit_8.2.RC1_linux-x86_64.zip: 8c9e7b8cc052e0ed21694949dc361d04621ca14eaaff1da4103ecac50dee4f74
  Ascend-cann-toolkit_8.3.RC1_linux-aarch64.zip: 659adc6cea68c6ed60783c3b7af54b4221b113151c476f4f190796e9764d8c19
  Ascend-cann-toolkit_8.3.RC1_linux-x86_64.zip: 1a0d80a1cc2636be037a217e5b4cc32af880c69da0a03c33328abe58cb009ccb
  Ascend-cann-toolkit_8.5.0_linux-aarch64.zip: 1f15fe6eb127d96327df5113d5242e9c193a65a9d18212eb297f320f74aa1d42
  Ascend-cann-toolkit_8.5.0_linux-x86_64.zip: 5637d98ef0974dd7fe848e8e341d62ff36c89cf47e929114f6a628f32072251a
  Ascend-cann-toolkit_9.0.0_linux-aarch64.zip: d7b1fd32d60f46735b8bebed8c6238071493f8f62c385e6d7946d23a65c9780e
  Ascend-cann-toolkit_9.0.0_linux-x86_64.zip: 899d3c9b025de694fd0b5337735fa7a0e435fdd49ae811aadb86edf1a12ad059
  mindspore-2.6.0-cp310-cp310-linux_aarch64.whl: 1e1f844f65a3699146ba6a210d9df2a36906f43c3668d089d600f5041cb05d78
  mindspore-2.6.0-cp311-cp311-linux_aarch64.whl: 14cb6b2b94598d38fa1be50dfed05597d23e479dbff9e52f906b9583259a61a9
  mindspore-2.6.0-cp39-cp39-linux_aarch64.whl: f496de26a28ea6cd6e63dc86aeb2cf455fba3304658779d03cb7689e5f6a1aac
  mindspore-2.7.1-cp310-cp310-linux_aarch64.whl: 1026e960b8163ebd76be4f4d3a38fd99092e6cc8349e14837d87a8bd713d7bb2
  mindspore-2.7.1-cp311-cp311-linux_aarch64.whl: 8aaf9c802143d1469178a8acf171f5f463c511df4e9a22a6869cf1d0ac28a6a0
  mindspore-2.7.1-cp39-cp39-linux_aarch64.whl: 18edb25e37e4132fa45b6488ddd511d3f0c3e2753b38b949a84c608ff94ae541
  mindspore-2.7.2-cp310-cp310-linux_aarch64.whl: cec226335b011b3a1009b756c310ad8af14a6f1ab90ecd20fef65f45b9b93037
  mindspore-2.7.2-cp311-cp311-linux_aarch64.whl: 44f300e14f5edfbb7a73380d61771390c0e12682c2f4bf98e930255f319df96d
  mindspore-2.7.2-cp312-cp312-linux_aarch64.whl: 58167759d9415b53f530d132c3af110703b500f2a64da022649af38ee11624f4
  mindspore-2.7.2-cp39-cp39-linux_aarch64.whl: d5b466d6e34dafcb3e5873258e0fd671051796530f7c9f9fe22346e97f7b203f
  mindspore-2.9.0-cp310-cp310-linux_aarch64.whl: 55d305c8cf1fc88262b2217c586879a144ecd0e4312e76298875c48987a422d0
  mindspore-2.9.0-cp311-cp311-linux_aarch64.whl: 563e1b78e96ac66df20003420ddb9a02d0251c3d13cfc0c1ac07a5064260683f
  mindspore-2.9.0-cp312-cp312-linux_aarch64.whl: ab1b08e80d0a9717a85f0dc3dc23ad5ab63f87a8bdcadda0603b77bc394adb2c
  mindspore-2.9.0-cp39-cp39-linux_aarch64.whl: 555a67f0c63d140b38b4342b6e937126a1b76b3592a84cab2f008ece14200c5b

# .ci/steps/checker runs test_build.py, on the gate alone.
snipgate_pytest(action_download PATH test_download.py)

name: Set up the runner
description: What .ci/run cannot arrange for itself.

runs:
  using: composite
  steps:
    # Ubuntu's kernel refuses an ordinary user the namespaces that bubblewrap and Chromium use, even in a container.
    - if: runner.os == 'Linux'
      shell: bash
      run: echo 0 >/proc/sys/kernel/apparmor_restrict_unprivileged_userns

    - if: runner.os == 'macOS'
      uses: actions/setup-node@v6
      with:
        node-version: 20
        package-manager-cache: false

    # The tests of the web page look for `chromium`, and the runner has Chrome.
    - if: runner.os == 'macOS'
      shell: bash
      run: |
        brew install ripgrep tmux
        printf '#!/bin/sh\nexec "%s" "$@"\n' "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome" >"$RUNNER_TEMP/chromium"
        chmod +x "$RUNNER_TEMP/chromium"
        echo "$RUNNER_TEMP" >>"$GITHUB_PATH"

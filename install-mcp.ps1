# Installs pulse-mcp for the current user: the checkout that holds this file, or a signed release. See --help.
& {
  $ErrorActionPreference = 'Stop'
  $ProgressPreference = 'SilentlyContinue'

  # `npm run release` fills these in.
  $RELEASE_URL=''
  $RELEASE_KEY=''
  $RELEASE_VERSION=''

  $usage = @'
Usage: install-mcp.ps1

Installs pulse-mcp for the current user: the checkout that holds this file, or a signed release.
It needs Node 20.18.1 or later. It takes no options, and reads these variables:

  PULSE_MCP_BIN_DIR   where to install (default: %LOCALAPPDATA%\pulse-mcp\bin)
  PULSE_MCP_VERSION   which release (default: the one that this file came with)

To uninstall, delete pulse-mcp.cmd and pulse-mcp-lib from that folder.
'@

  function Install-Checkout {
    $script = if ($PSScriptRoot) { Join-Path (Join-Path $PSScriptRoot 'scripts') 'install.js' }
    if (-not $script -or -not (Test-Path -LiteralPath $script)) {
      throw 'install-mcp: this copy is pinned to no release. Run it from a checkout of pulse-mcp.'
    }
    node $script checkout $PSScriptRoot
  }

  function Install-Release {
    $version = $env:PULSE_MCP_VERSION
    if (-not $version -or $version -eq 'latest') { $version = $RELEASE_VERSION }
    $version = $version -replace '^v', ''
    if ($version -notmatch '^[0-9A-Za-z.+-]+$') { throw 'install-mcp: PULSE_MCP_VERSION must be a version such as 1.2.3.' }
    $url = $RELEASE_URL.Replace('{version}', $version)
    $archive = "pulse-mcp-$version.tgz"
    $work = (New-Item -ItemType Directory -Path (Join-Path ([IO.Path]::GetTempPath()) ([Guid]::NewGuid()))).FullName
    try {
      foreach ($name in 'checksums.txt', 'checksums.txt.sig', $archive) {
        try {
          Invoke-WebRequest -UseBasicParsing -TimeoutSec 300 -Uri "$url/$name" -OutFile (Join-Path $work $name)
        } catch {
          throw "install-mcp: cannot download $url/$name ($($_.Exception.Message)). Nothing was installed."
        }
      }
      $script = Join-Path $work 'install.cjs'
      [IO.File]::WriteAllText($script, @'
// install.js
'@)
      node $script release $work $archive $RELEASE_KEY
    } finally {
      Remove-Item -LiteralPath $work -Recurse -Force
    }
  }

  foreach ($word in $args) {
    if ($word -in '-h', '-help', '--help', 'help', '-?', '/?') { return $usage }
  }
  if ($args.Count -gt 0) {
    throw 'install-mcp: this installer takes no arguments. Run it with --help for the variables that it reads. Nothing was installed.'
  }

  if (-not (Get-Command node -ErrorAction SilentlyContinue)) {
    throw 'install-mcp: Node 20.18.1 or later is needed, and there is no node on the PATH.'
  }
  $nodeVersion = node --version
  if ([version]($nodeVersion -replace '^v|-.*$', '') -lt [version]'20.18.1') {
    throw "install-mcp: Node 20.18.1 or later is needed, and this is $nodeVersion."
  }
  if ($RELEASE_KEY) { Install-Release } else { Install-Checkout }
  if ($LASTEXITCODE -ne 0) { throw 'install-mcp failed.' }
} @args

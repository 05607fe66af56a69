# Installs VoiceMD's programs from one release, if the archive has the digest that is written here.
#   VOICEMD_INSTALL_DIR    where they go; the default is ~\.local\bin
#   VOICEMD_DOWNLOAD_URL   a mirror of the release's files

# A block of its own, so that under Invoke-Expression it leaves the session's variables alone.
& {
    $ErrorActionPreference = 'Stop'
    # The progress bar makes a download in Windows PowerShell many times slower.
    $ProgressPreference = 'SilentlyContinue'

    $url = if ($env:VOICEMD_DOWNLOAD_URL) { $env:VOICEMD_DOWNLOAD_URL } else { '@URL@' }
    # Windows 11 on Arm runs this target too.
    $target, $expected = '@DIGESTS@' -split ' '
    if ($env:OS -ne 'Windows_NT') {
        throw 'This installer is for Windows. Use voicemd-installer.sh.'
    }

    $folder = if ($env:VOICEMD_INSTALL_DIR) { $env:VOICEMD_INSTALL_DIR } else { Join-Path $HOME '.local\bin' }
    $folder = $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($folder)
    $scratch = Join-Path ([IO.Path]::GetTempPath()) "voicemd-installer-$([Guid]::NewGuid())"
    $null = [IO.Directory]::CreateDirectory($scratch)
    Push-Location -LiteralPath $scratch
    try {
        $archive = "voicemd-$target.tar.gz"
        try {
            Invoke-WebRequest -UseBasicParsing -Uri "$url/$archive" -OutFile $archive
        } catch {
            throw "Cannot download $url/${archive}: $($_.Exception.Message) Try again, or set VOICEMD_DOWNLOAD_URL to a mirror."
        }
        $actual = (Get-FileHash -Algorithm SHA256 -LiteralPath $archive).Hash
        if ($actual -ne $expected) {
            throw "$archive has the SHA-256 $actual, not $expected, so nothing was installed. Try again, and tell the publisher if it stays so."
        }

        if (-not (Get-Command tar -ErrorAction SilentlyContinue)) {
            throw "There is no tar to unpack $archive with. Download it, and unpack it by hand."
        }
        tar -xzf $archive
        if ($LASTEXITCODE -ne 0) {
            throw "tar cannot unpack $archive in $scratch. Make room there, and try again."
        }
        $null = [IO.Directory]::CreateDirectory($folder)
        foreach ($program in 'voicemd.exe', 'voicemd-azure.exe', 'verify-release.exe') {
            $installed = [IO.Path]::Combine($folder, $program)
            try {
                [IO.File]::Copy([IO.Path]::Combine($scratch, "voicemd-$target", $program), $installed, $true)
            } catch {
                throw "Cannot write ${installed}: $($_.Exception.Message) Stop it if it runs, or set VOICEMD_INSTALL_DIR to a folder of yours."
            }
            Write-Output "Installed $installed"
        }
        if (($env:PATH -split [IO.Path]::PathSeparator) -notcontains $folder) {
            Write-Output "Add $folder to your PATH."
        }
    } finally {
        Pop-Location
        Remove-Item -LiteralPath $scratch -Recurse -Force
    }
}

# Sourced by scripts/start and scripts/test: finds what the machine lacks, and installs it.
# Written for bash 3.2, which is what macOS has.

repo=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
missing=()

fail() { echo "talkak: $*" >&2; exit 1; }
has() { command -v "$1" >/dev/null 2>&1; }

if has apt-get; then manager=apt
elif has dnf; then manager=dnf
elif has brew; then manager=brew
else manager=none
fi

# want APT DNF BREW: the package's name for each manager, or - where none is needed.
want() {
    local package
    case $manager in dnf) package=$2 ;; brew) package=$3 ;; *) package=$1 ;; esac
    [ "$package" = - ] || missing+=("$package")
}

# need_program PROGRAM [APT [DNF [BREW]]]
need_program() { has "$1" || want "${2:-$1}" "${3:-${2:-$1}}" "${4:-${2:-$1}}"; }

# need_font FONTCONFIG_PATTERN APT DNF
need_font() { [ "$(uname)" = Darwin ] || [ -n "$(fc-list "$1" 2>/dev/null)" ] || want "$2" "$3" -; }

need_qt_libraries() {
    [ "$(uname)" = Linux ] || return 0
    local installed library package
    installed=$(PATH=$PATH:/sbin:/usr/sbin ldconfig -p)
    while read -r library package; do
        [[ $installed == *"$library ("* ]] || want "$package" "$library()(64bit)" -
    done <<'LIBRARIES'
libdbus-1.so.3 libdbus-1-3
libEGL.so.1 libegl1
libfontconfig.so.1 libfontconfig1
libfreetype.so.6 libfreetype6
libGL.so.1 libgl1
libglib-2.0.so.0 libglib2.0-0
libX11.so.6 libx11-6
libX11-xcb.so.1 libx11-xcb1
libxkbcommon.so.0 libxkbcommon0
libxkbcommon-x11.so.0 libxkbcommon-x11-0
libxcb-cursor.so.0 libxcb-cursor0
libxcb-icccm.so.4 libxcb-icccm4
libxcb-image.so.0 libxcb-image0
libxcb-keysyms.so.1 libxcb-keysyms1
libxcb-randr.so.0 libxcb-randr0
libxcb-render.so.0 libxcb-render0
libxcb-render-util.so.0 libxcb-render-util0
libxcb-shape.so.0 libxcb-shape0
libxcb-shm.so.0 libxcb-shm0
libxcb-sync.so.1 libxcb-sync1
libxcb-util.so.1 libxcb-util1
libxcb-xfixes.so.0 libxcb-xfixes0
libxcb-xkb.so.1 libxcb-xkb1
LIBRARIES
}

need_what_talkak_runs_on() {
    need_program tmux
    need_program git
    need_program fc-list fontconfig fontconfig -
    need_qt_libraries
    need_font 'JetBrains Mono' fonts-jetbrains-mono jetbrains-mono-fonts
    need_font Inter fonts-inter rsms-inter-fonts
    need_font 'DejaVu Sans Mono' fonts-dejavu-core dejavu-sans-mono-fonts
    need_font :lang=ko fonts-noto-cjk google-noto-sans-cjk-fonts
    need_font :color=true fonts-noto-color-emoji google-noto-color-emoji-fonts
    PATH=$PATH:$HOME/.local/bin:$repo/.cache/uv/bin
    has uv || python3 -c 'import ensurepip' 2>/dev/null || want python3-venv python3 uv
}

install_missing() {
    [ ${#missing[@]} -gt 0 ] || return 0
    local install sudo=() answer=
    case $manager in
        apt) install=(apt-get install -y --no-install-recommends) ;;
        dnf) install=(dnf install -y) ;;
        brew) brew install "${missing[@]}"; return ;;
        *) fail "found no apt, dnf or Homebrew. Install what Debian calls: ${missing[*]}" ;;
    esac
    if [ "$(id -u)" != 0 ]; then
        sudo=(sudo)
        echo "Talkak needs: ${missing[*]}" >&2
        printf 'Install them with sudo? [y/N] ' >&2
        read -r answer || echo >&2
        [[ $answer == [yY]* ]] || fail "nothing was installed. Run: sudo ${install[*]}$(printf ' %q' "${missing[@]}")"
    fi
    [ $manager != apt ] || ${sudo[@]+"${sudo[@]}"} apt-get update -qq
    ${sudo[@]+"${sudo[@]}"} env DEBIAN_FRONTEND=noninteractive "${install[@]}" "${missing[@]}"
}

# Arguments go to `uv sync`.
install_python_packages() {
    if ! has uv; then
        python3 -m venv "$repo/.cache/uv"
        "$repo/.cache/uv/bin/pip" install --quiet uv
    fi
    (cd "$repo" && env -u VIRTUAL_ENV -u UV_PROJECT_ENVIRONMENT uv sync --frozen "$@")
}

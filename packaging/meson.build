# Man pages and shell completions. Making them runs the programs.
if not meson.can_run_host_binaries()
  subdir_done()
endif

describe = find_program('describe.py')
data = get_option('datadir')
descriptions = []
foreach program : programs
  name = program.name()
  descriptions += custom_target(name + '-descriptions',
    output: [name + '.1', name, '_' + name],
    command: [describe, '@OUTDIR@', meson.project_version(), program],
    depends: programs,
    install: true,
    install_dir: [get_option('mandir') / 'man1', data / 'bash-completion/completions', data / 'zsh/site-functions'],
    install_tag: 'man',
  )
endforeach
alias_target('descriptions', descriptions)

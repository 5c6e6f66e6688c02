foreach part : ['table', 'source', 'storage', 'target']
  subdir(part)
endforeach

# Byte formats and protocols. Each is a static library that defines NAME_dep, and knows nothing of tables.
foreach name : ['base', 'text', 'json', 'compress', 'avro', 'thrift', 'parquet', 'roaring']
  subdir(name)
endforeach
if curl_dep.found()
  subdir('http')
  subdir('aws')
endif

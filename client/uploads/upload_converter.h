#ifndef MANYRUN_CLIENT_UPLOADS_UPLOAD_CONVERTER_H_
#define MANYRUN_CLIENT_UPLOADS_UPLOAD_CONVERTER_H_

#include <memory>

#include "proto/document_converter.h"

namespace manyrun::client {

// Only for the manyrun program, which it starts again to write each report.
std::shared_ptr<DocumentConverter> NewUploadConverter();

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_UPLOADS_UPLOAD_CONVERTER_H_

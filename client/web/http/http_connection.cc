// cpp-httplib parses requests and forms, and writes responses, but is not given the socket. Its own
// server (0.11) has a fixed pool of threads that a few streams would fill, limits neither the size
// nor the time of a request's head, unpacks bodies without limit, takes an unread body for the next
// request, and cannot tell that a silent stream's client has left. So it sees a connection only
// through RequestStream, which holds those limits.

#include "client/web/http/http_connection.h"

#include <fmt/core.h>
#include <httplib.h>

#include <algorithm>
#include <chrono>
#include <exception>
#include <future>
#include <optional>
#include <thread>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "common/text/utf8.h"

namespace manyrun::client {
namespace {

constexpr size_t kMaxHeadBytes = size_t{32} << 10;
constexpr size_t kMaxFormParts = 2000;
constexpr std::chrono::seconds kHeadTime(15);  // It includes the idle time before a request.
constexpr std::chrono::seconds kBodyTime(120);
constexpr std::chrono::seconds kWritePatience(30);
constexpr std::chrono::seconds kClosingTime(5);

ByteStream::Deadline After(std::chrono::seconds time) {
  return std::chrono::steady_clock::now() + time;
}

// The head without the headers that would make httplib act by itself: match a recursive regular
// expression, ask for a body, or compress with Brotli at its slowest. Cookies are other programs',
// and may pass its limit on a line. It also decodes a "%" in a value, so that is escaped.
std::string HeadForHttplib(const std::string& head) {
  const size_t first_end = head.find('\n') + 1;
  std::string kept = head.substr(0, first_end);
  const std::string fields = head.substr(first_end);
  for (const absl::string_view line : absl::StrSplit(fields, '\n', absl::SkipEmpty())) {
    const auto starts_line = [&](const char* name) {
      return absl::StartsWithIgnoreCase(line, name);
    };
    if (std::ranges::any_of(std::array{"range:", "expect:", "accept-encoding:", "cookie:"},
                            starts_line))
      continue;
    kept += absl::StrReplaceAll(line, {{"%", "%25"}}) + '\n';
  }
  return kept;
}

// Gives httplib one request's head, and then no more than its body.
class RequestStream final : public httplib::Stream {
 public:
  enum class Head { kWhole, kTooLarge, kMissing };

  RequestStream(int socket, const TlsContext& tls) : socket_(socket), bytes_(socket, tls) {}

  Head ReadHead() {
    const ByteStream::Deadline deadline = After(kHeadTime);
    body_left_ = 0;
    head_taken_ = 0;
    size_t end = 0;
    while ((end = early_.find("\r\n\r\n")) == std::string::npos && early_.size() < kMaxHeadBytes) {
      std::array<char, 4096> piece{};
      const size_t count = bytes_.ReadSome(piece, deadline);
      if (count == 0) return Head::kMissing;
      early_.append(piece.data(), count);
    }
    if (end >= kMaxHeadBytes) {
      head_ = "\r\n";  // httplib refuses this, which sends the response.
      return Head::kTooLarge;
    }
    head_ = HeadForHttplib(early_.substr(0, end + 4));
    early_.erase(0, end + 4);
    return Head::kWhole;
  }

  void ExpectBody(uint64_t size) {
    head_taken_ = head_.size();
    body_left_ = size;
    body_deadline_ = After(kBodyTime);
  }
  bool has_unread_body() const { return body_left_ > 0; }
  void Finish() { bytes_.Finish(After(kClosingTime)); }

  // It fills the buffer, since httplib misses a form's first boundary if that comes in two reads.
  ssize_t read(char* buffer, size_t size) override {
    if (head_taken_ < head_.size()) {
      const size_t count = head_.copy(buffer, size, head_taken_);
      head_taken_ += count;
      return count;
    }
    size = std::min<uint64_t>(size, body_left_);
    size_t filled = early_.copy(buffer, size);
    early_.erase(0, filled);
    while (filled < size) {
      const size_t count = bytes_.ReadSome({buffer + filled, size - filled}, body_deadline_);
      if (count == 0) return -1;
      filled += count;
    }
    body_left_ -= size;
    return size;
  }
  ssize_t write(const char* bytes, size_t size) override {
    return bytes_.WriteAll({bytes, size}, kWritePatience) ? static_cast<ssize_t>(size) : -1;
  }
  bool is_readable() const override { return true; }
  bool is_writable() const override { return true; }
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  socket_t socket() const override { return socket_; }

 private:
  const int socket_;
  ByteStream bytes_;
  std::string early_;  // What has been received beyond the head.
  std::string head_;
  size_t head_taken_ = 0;
  uint64_t body_left_ = 0;
  ByteStream::Deadline body_deadline_;
};

class ReceivedRequest final : public HttpRequest {
 public:
  ReceivedRequest(const httplib::Request& parsed, RequestStream& stream, Peer& peer)
      : parsed_(parsed), stream_(stream), peer_(peer) {
    method = parsed.method;
    path = parsed.path;
    local_host = LocalNameOf(peer.socket.get()).host;
    stop = peer.stop.get_token();
  }
  ~ReceivedRequest() override { peer_.Unprotect(); }

  // Prepares to read the body, or returns the response that refuses the request.
  std::optional<HttpResponse> Admit() {
    const auto refuse = [](const char* cause, int status) {
      return HttpResponse::Error(absl::InvalidArgumentError(cause), status);
    };
    const std::string length = Header("Content-Length");
    if (parsed_.has_header("Transfer-Encoding") ||
        (!length.empty() && !absl::SimpleAtoi(length, &body_size))) {
      return refuse("a body needs one Content-Length, and no Transfer-Encoding", 411);
    }
    if (parsed_.has_header("Content-Encoding")) return refuse("a body cannot be compressed", 415);
    const auto is_text = [](const std::string& text) {
      return ValidUtf8Bytes(text) == text.size();
    };
    if (!is_text(path) || !std::ranges::all_of(parsed_.params, [&](const auto& parameter) {
          return is_text(parameter.second);
        })) {
      return refuse("the address is not UTF-8 text", 400);
    }
    stream_.ExpectBody(body_size);
    is_admitted_ = true;
    return std::nullopt;
  }

  bool is_wholly_read() const { return is_admitted_ && !stream_.has_unread_body(); }
  void set_reader(const httplib::ContentReader* reader) { reader_ = reader; }

  std::string Header(const std::string& name) const override {
    std::string joined;
    for (auto [each, end] = parsed_.headers.equal_range(name); each != end; ++each) {
      joined += (joined.empty() ? "" : ", ") + each->second;
    }
    return joined;
  }
  std::string Parameter(const std::string& name) const override {
    return parsed_.get_param_value(name);
  }

  absl::StatusOr<std::string> ReadBody() override {
    std::string body(body_size, '\0');
    if (stream_.read(body.data(), body.size()) >= 0) return body;
    return absl::InvalidArgumentError(
        fmt::format("the body was cut short, or took over {} seconds", kBodyTime.count()));
  }

  absl::StatusOr<std::vector<FormPart>> ReadForm() override {
    std::vector<FormPart> parts;
    const auto begin_part = [&](const httplib::MultipartFormData& part) {
      // Browsers escape a quotation mark in this way.
      parts.push_back({part.name, absl::StrReplaceAll(part.filename, {{"%22", "\""}})});
      return parts.size() <= kMaxFormParts;
    };
    const auto append = [&](const char* bytes, size_t size) {
      parts.back().bytes.append(bytes, size);
      return true;
    };
    if (reader_ != nullptr && parsed_.is_multipart_form_data() && (*reader_)(begin_part, append)) {
      return parts;
    }
    return absl::InvalidArgumentError(fmt::format(
        "expected a whole multipart/form-data body of at most {} parts, within {} seconds",
        kMaxFormParts, kBodyTime.count()));
  }

  void Hold(std::shared_ptr<void> lease) override {
    peer_.Protect();
    leases_.push_back(std::move(lease));
  }

 private:
  const httplib::Request& parsed_;
  RequestStream& stream_;
  Peer& peer_;
  const httplib::ContentReader* reader_ = nullptr;
  bool is_admitted_ = false;
  std::vector<std::shared_ptr<void>> leases_;
};

absl::Status ErrorOf(const std::exception& exception) {
  return absl::InternalError(fmt::format("the request failed: {}", exception.what()));
}

// Runs a response's `stream`. httplib sends the status before it asks for any of the body, but the
// status depends on whether there will be a first piece. So the stream has a thread of its own,
// whose first piece waits for httplib's sink.
class BodyProducer {
 public:
  explicit BodyProducer(std::function<absl::Status(const SendPiece&)> stream)
      : thread_([this, stream = std::move(stream)] { Produce(stream); }) {}
  ~BodyProducer() {
    if (!has_given_sink_) sink_promise_.set_value(nullptr);
  }

  // Waits for the first piece, or for the end.
  absl::Status AwaitStart() { return start_.get(); }

  bool SendAll(httplib::DataSink& sink) {
    has_given_sink_ = true;
    sink_promise_.set_value(&sink);
    thread_.join();
    if (end_.ok()) sink.done();
    return end_.ok();
  }

 private:
  void Produce(const std::function<absl::Status(const SendPiece&)>& stream) {
    bool has_started = false;
    const auto send = [&](std::string_view piece) {
      if (piece.empty()) return absl::OkStatus();  // To httplib, that would be the end.
      if (!std::exchange(has_started, true)) start_promise_.set_value(absl::OkStatus());
      httplib::DataSink* const sink = sink_.get();
      return sink != nullptr && sink->write(piece.data(), piece.size())
                 ? absl::OkStatus()
                 : absl::CancelledError("the client is not reading");
    };
    try {
      end_ = stream(send);
    } catch (const std::exception& exception) {
      end_ = ErrorOf(exception);
    }
    if (!has_started) start_promise_.set_value(end_);
  }

  std::promise<absl::Status> start_promise_;
  std::future<absl::Status> start_ = start_promise_.get_future();
  std::promise<httplib::DataSink*> sink_promise_;
  const std::shared_future<httplib::DataSink*> sink_ = sink_promise_.get_future().share();
  bool has_given_sink_ = false;
  absl::Status end_;
  std::jthread thread_;
};

void CopyResponse(HttpResponse response, httplib::Response& out) {
  if (response.stream) {
    const auto producer = std::make_shared<BodyProducer>(std::move(response.stream));
    if (const absl::Status start = producer->AwaitStart(); !start.ok()) {
      return CopyResponse(HttpResponse::Error(start), out);
    }
    out.set_chunked_content_provider(
        response.content_type,
        [producer](size_t, httplib::DataSink& sink) { return producer->SendAll(sink); });
  } else {
    out.body = std::move(response.body);
    out.set_header("Content-Type", response.content_type);
  }
  out.status = response.status;
  for (const auto& [name, value] : response.headers) {
    out.headers.erase(name);
    out.set_header(name, value);
  }
}

class HttpConnection final : private httplib::Server {
 public:
  HttpConnection(const HttpSite& site, Peer& peer)
      : site_(site), peer_(peer), stream_(peer.socket.get(), site.tls) {
    svr_sock_ = peer.socket.get();  // With none, httplib takes the server to be stopping.
    set_default_headers({site.headers.begin(), site.headers.end()});
    // Only a route is given a reader for the body, and a request that finds no route is read whole.
    set_pre_routing_handler([this](const httplib::Request& parsed, httplib::Response& out) {
      if (parsed.method == "POST") return HandlerResponse::Unhandled;
      Answer(nullptr, out);
      return HandlerResponse::Handled;
    });
    Post("/", [this](const httplib::Request&, httplib::Response& out,
                     const httplib::ContentReader& reader) { Answer(&reader, out); });
    set_error_handler(Handler([this](const httplib::Request&, httplib::Response& out) {
      if (!request_) CopyResponse(UnreadableHead(out.status), out);
    }));
    set_post_routing_handler([this](const httplib::Request&, httplib::Response& out) {
      out.headers.erase("Keep-Alive");
      if (out.status == 304) out.headers.erase("Content-Length");
      if (!CanGoOn() && !out.has_header("Connection")) out.set_header("Connection", "close");
    });
  }

  void Serve() {
    const auto receive = [this](httplib::Request& parsed) {
      request_.emplace(parsed, stream_, peer_);
      parsed.path = "/";
    };
    for (bool goes_on = true; goes_on;) {
      head_ = stream_.ReadHead();
      if (head_ == RequestStream::Head::kMissing) return;
      bool is_last = false;
      goes_on = process_request(stream_, false, is_last, receive) && !is_last && CanGoOn();
      request_.reset();
    }
    stream_.Finish();
  }

 private:
  bool CanGoOn() const { return request_ && request_->is_wholly_read(); }

  HttpResponse UnreadableHead(int status) const {
    if (head_ != RequestStream::Head::kTooLarge) {
      return HttpResponse::Error(
          absl::InvalidArgumentError("this is not HTTP/1.1, or a line of it is too long"), status);
    }
    return HttpResponse::Error(absl::InvalidArgumentError(fmt::format(
                                   "the headers are larger than {} kB", kMaxHeadBytes >> 10)),
                               431);
  }

  void Answer(const httplib::ContentReader* reader, httplib::Response& out) try {
    request_->set_reader(reader);
    std::optional<HttpResponse> refusal = request_->Admit();
    CopyResponse(refusal ? *std::move(refusal) : site_.handle(*request_), out);
  } catch (const std::exception& exception) {
    CopyResponse(HttpResponse::Error(ErrorOf(exception)), out);
  }

  const HttpSite& site_;
  Peer& peer_;
  RequestStream stream_;
  RequestStream::Head head_ = RequestStream::Head::kMissing;
  std::optional<ReceivedRequest> request_;
};

}  // namespace

void ServeHttp(const HttpSite& site, Peer& peer) try {
  HttpConnection(site, peer).Serve();
} catch (const std::bad_alloc&) {
  return;  // There is no memory for a response either.
}

}  // namespace manyrun::client

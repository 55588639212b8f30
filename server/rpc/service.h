#pragma once

#include <memory>
#include <string>

#include "forewarn/v1/service.grpc.pb.h"

namespace forewarn {

class Access;
struct Backend;

// The two ingest calls are left to IngestCalls, as undecoded bytes. The others run on gRPC's own
// threads, one each.
using Service = v1::ForewarnService::WithRawMethod_StreamSamples<
    v1::ForewarnService::WithRawMethod_AddSamples<v1::ForewarnService::Service>>;

std::unique_ptr<Service> NewService(Backend& backend, Access& access);

// The call's "authorization" metadata; empty if it has none.
std::string AuthorizationOf(const grpc::ServerContext& context);

}  // namespace forewarn

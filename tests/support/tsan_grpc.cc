// Debian builds gRPC without ThreadSanitizer, which therefore cannot see that a completion queue
// orders the thread that starts an operation before the one that gets its event. These functions
// stand in front of gRPC's own and say so.

#include <dlfcn.h>
#include <grpc/grpc.h>
#include <sanitizer/tsan_interface.h>

namespace {

// Only its address is used, as the one lock that all of gRPC is taken to hold.
char grpc_lock;

template <auto Wrapper, typename... Arguments>
auto CallGrpc(const char* name, Arguments... arguments) {
  static const auto function = reinterpret_cast<decltype(Wrapper)>(dlsym(RTLD_NEXT, name));
  __tsan_release(&grpc_lock);
  const auto result = function(arguments...);
  __tsan_acquire(&grpc_lock);
  return result;
}

}  // namespace

grpc_call_error grpc_call_start_batch(grpc_call* call, const grpc_op* ops, size_t nops, void* tag,
                                      void* reserved) {
  return CallGrpc<grpc_call_start_batch>(__func__, call, ops, nops, tag, reserved);
}

grpc_call_error grpc_server_request_registered_call(grpc_server* server, void* registered_method,
                                                    grpc_call** call, gpr_timespec* deadline,
                                                    grpc_metadata_array* request_metadata,
                                                    grpc_byte_buffer** optional_payload,
                                                    grpc_completion_queue* cq_bound_to_call,
                                                    grpc_completion_queue* cq_for_notification,
                                                    void* tag_new) {
  return CallGrpc<grpc_server_request_registered_call>(
      __func__, server, registered_method, call, deadline, request_metadata, optional_payload,
      cq_bound_to_call, cq_for_notification, tag_new);
}

grpc_event grpc_completion_queue_next(grpc_completion_queue* cq, gpr_timespec deadline,
                                      void* reserved) {
  return CallGrpc<grpc_completion_queue_next>(__func__, cq, deadline, reserved);
}

grpc_event grpc_completion_queue_pluck(grpc_completion_queue* cq, void* tag, gpr_timespec deadline,
                                       void* reserved) {
  return CallGrpc<grpc_completion_queue_pluck>(__func__, cq, tag, deadline, reserved);
}

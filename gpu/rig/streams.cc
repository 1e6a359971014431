// Streams, events and graphs.
#include <algorithm>
#include <deque>
#include <memory>
#include <queue>
#include <set>
#include <thread>
#include <utility>

#include "rig.h"

using rig::refuse;

struct CUgraphNode_st {
    rig::Work work;
    size_t index;
    rig::NodeSet ancestors;
    std::vector<CUgraphNode> parents, children;
};

struct CUgraph_st {
    std::vector<std::shared_ptr<CUgraphNode_st>> nodes;
};

struct CUgraphExec_st : CUgraph_st {};

struct CUstream_st {
    std::deque<rig::Work> queue;
    CUgraph capture = nullptr;
    std::vector<CUgraphNode> tail;
    std::thread::id capturer;
    bool spoilt = false;
};

// Mark is one recording of an event.
struct Mark {
    CUstream stream;
    bool reached = false;
    double time = 0;
};

struct CUevent_st {
    bool timed;
    std::shared_ptr<Mark> mark;
};

namespace {

std::set<void *> handles;
std::set<CUstream> streams;
double now;
uint32_t next_serial = 1;

template <class T> T *track(T *handle) {
    handles.insert(handle), rig::live++;
    return handle;
}

template <class T> CUresult destroy(T *handle) {
    handles.erase(handle), rig::live--;
    delete handle;
    return CUDA_SUCCESS;
}

#define ENTER_WITH(handle) \
    RIG_ENTER();           \
    if (!handles.count(handle)) return refuse(CUDA_ERROR_INVALID_HANDLE, #handle " is not a live handle")

void perform(const rig::Work &work) {
    if (!rig::faulted()) work.run();
    now += work.milliseconds;
}

// drain runs a stream's work, all of it or until a mark is reached.
void drain(CUstream stream, const Mark *until = nullptr) {
    while (!(until && until->reached) && !stream->queue.empty()) {
        rig::Work work = std::move(stream->queue.front());
        stream->queue.pop_front();
        perform(work);
    }
}

void reach(const std::shared_ptr<Mark> &mark) {
    if (mark && !mark->reached && !rig::faulted()) drain(mark->stream, mark.get());
}

CUresult spoil(CUstream stream, const std::string &call) {
    stream->spoilt = true;
    return refuse(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, call + " is forbidden during capture");
}

// run takes the newest ready node first, which is as far from the captured order as edges allow.
void run(const CUgraph_st &graph) {
    std::priority_queue<size_t> ready;
    std::vector<size_t> waiting;
    for (auto &node : graph.nodes) {
        waiting.push_back(node->parents.size());
        if (node->parents.empty()) ready.push(node->index);
    }
    while (!ready.empty()) {
        CUgraphNode node = graph.nodes[ready.top()].get();
        ready.pop();
        rig::running = {next_serial + (uint32_t)node->index, next_serial, &node->ancestors};
        perform(node->work);
        for (CUgraphNode child : node->children) {
            if (--waiting[child->index] == 0) ready.push(child->index);
        }
    }
    rig::running = {};
    next_serial += graph.nodes.size();
}

void capture(CUstream stream, rig::Work work) {
    size_t index = stream->capture->nodes.size();
    auto node = std::make_shared<CUgraphNode_st>(CUgraphNode_st{work, index, {}, stream->tail, {}});
    for (CUgraphNode parent : node->parents) {
        parent->children.push_back(node.get());
        node->ancestors.add(parent->index, parent->ancestors);
    }
    stream->capture->nodes.push_back(node);
    stream->tail = {node.get()};
}

CUresult enqueue(CUstream stream, rig::Work work) {
    if (!rig::is_stream(stream)) return refuse(CUDA_ERROR_INVALID_HANDLE, "work is on the default stream or a dead one");
    if (stream->capture && stream->spoilt) return CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
    stream->capture ? capture(stream, work) : stream->queue.push_back(work);
    return CUDA_SUCCESS;
}

} // namespace

bool rig::is_stream(CUstream stream) { return streams.count(stream); }

bool rig::is_capturing(CUstream stream) { return is_stream(stream) && stream->capture; }

CUresult rig::submit(CUstream stream, Work work) { return enqueue(stream, dry() ? Work{[] {}, work.milliseconds} : work); }

CUresult rig::outside_capture(const char *call) {
    for (CUstream stream : streams) {
        if (stream->capture && stream->capturer == std::this_thread::get_id()) return spoil(stream, call);
    }
    return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *stream, unsigned) {
    RIG_ENTER();
    streams.insert(*stream = track(new CUstream_st));
    return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream stream) {
    ENTER_WITH(stream);
    drain(stream);
    streams.erase(stream), destroy(stream);
    if (!streams.empty() || rig::live == 0) return CUDA_SUCCESS;
    return refuse(CUDA_ERROR_ILLEGAL_STATE, std::to_string(rig::live) + " resources outlive the last stream, and so are leaked");
}

CUresult cuStreamSynchronize(CUstream stream) {
    ENTER_WITH(stream);
    if (stream->capture) return spoil(stream, "cuStreamSynchronize");
    drain(stream);
    return rig::Call().status;
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned) {
    ENTER_WITH(event);
    if (rig::is_capturing(stream)) return spoil(stream, "waiting for an event from outside");
    return enqueue(stream, {[mark = event->mark] { reach(mark); }});
}

CUresult cuEventCreate(CUevent *event, unsigned flags) {
    RIG_ENTER();
    *event = track(new CUevent_st{!(flags & CU_EVENT_DISABLE_TIMING), nullptr});
    return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent event) {
    ENTER_WITH(event);
    return destroy(event);
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
    ENTER_WITH(event);
    if (rig::is_capturing(stream)) return spoil(stream, "an event for the host");
    event->mark = std::make_shared<Mark>(Mark{stream});
    return enqueue(stream, {[mark = event->mark] { mark->reached = true, mark->time = now; }});
}

CUresult cuEventSynchronize(CUevent event) {
    ENTER_WITH(event);
    reach(event->mark);
    return rig::Call().status;
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent stop) {
    RIG_ENTER();
    for (CUevent event : {start, stop}) {
        if (!handles.count(event) || !event->timed || !event->mark) return refuse(CUDA_ERROR_INVALID_HANDLE, "an event has no time");
        if (!event->mark->reached) return refuse(CUDA_ERROR_NOT_READY, "an event is not reached yet");
    }
    *milliseconds = stop->mark->time - start->mark->time;
    return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode) {
    ENTER_WITH(stream);
    if (stream->capture) return refuse(CUDA_ERROR_ILLEGAL_STATE, "the stream is already capturing");
    stream->capture = track(new CUgraph_st), stream->capturer = std::this_thread::get_id();
    stream->tail.clear(), stream->spoilt = false;
    return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph *graph) {
    ENTER_WITH(stream);
    if (!stream->capture) return refuse(CUDA_ERROR_ILLEGAL_STATE, "the stream is not capturing");
    if (stream->capturer != std::this_thread::get_id()) return CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD;
    *graph = std::exchange(stream->capture, nullptr);
    if (!stream->spoilt) return CUDA_SUCCESS;
    destroy(std::exchange(*graph, nullptr));
    return CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
}

CUresult cuStreamGetCaptureInfo_v2(CUstream stream, CUstreamCaptureStatus *state, cuuint64_t *, CUgraph *,
                                   const CUgraphNode **nodes, size_t *count) {
    ENTER_WITH(stream);
    *state = stream->spoilt ? CU_STREAM_CAPTURE_STATUS_INVALIDATED : CU_STREAM_CAPTURE_STATUS_ACTIVE;
    if (!stream->capture) *state = CU_STREAM_CAPTURE_STATUS_NONE;
    *nodes = stream->tail.data(), *count = stream->tail.size();
    return CUDA_SUCCESS;
}

CUresult cuStreamUpdateCaptureDependencies(CUstream stream, CUgraphNode *nodes, size_t count, unsigned flags) {
    ENTER_WITH(stream);
    if (!stream->capture) return refuse(CUDA_ERROR_ILLEGAL_STATE, "the stream is not capturing");
    if (flags == CU_STREAM_SET_CAPTURE_DEPENDENCIES) stream->tail.clear();
    for (auto &known = stream->capture->nodes; count > 0; nodes++, count--) {
        bool ours = std::any_of(known.rbegin(), known.rend(), [&](auto &node) { return node.get() == *nodes; });
        if (!ours || std::count(stream->tail.begin(), stream->tail.end(), *nodes)) {
            return refuse(CUDA_ERROR_INVALID_VALUE, "a dependency is repeated or from another graph");
        }
        stream->tail.push_back(*nodes);
    }
    return CUDA_SUCCESS;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *ready, CUgraph graph, unsigned long long) {
    ENTER_WITH(graph);
    *ready = track(new CUgraphExec_st{*graph});
    return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph graph) {
    ENTER_WITH(graph);
    return destroy(graph);
}

CUresult cuGraphExecDestroy(CUgraphExec graph) {
    ENTER_WITH(graph);
    return destroy(graph);
}

CUresult cuGraphLaunch(CUgraphExec graph, CUstream stream) {
    ENTER_WITH(graph);
    if (rig::is_capturing(stream)) return spoil(stream, "cuGraphLaunch");
    return enqueue(stream, {[copy = *graph] { run(copy); }});
}

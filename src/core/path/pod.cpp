#include "patchset/core/path/pod.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "patchset/base/text/words.hpp"

namespace patchset::path {
namespace {

using yaml::Node;

enum class Holds : std::uint8_t {
  Pod,
  Containers,  ///< Its `spec` has a pod's containers, but not its other fields.
  Resource,    ///< It is a whole resource, which has its pods where its own kind says.
};

/// Names one place at which a kind keeps pods. In `path`, a `*` is every element or key.
struct PodRule {
  std::string_view group;
  std::string_view kind;
  std::string_view path;
  Holds holds = Holds::Pod;
};

/// These follow the Go types from which the projects generate their CRDs. A kind that has its one pod at
/// /spec/template needs no rule: Argo's Rollout, Knative's Service, Configuration and ContainerSource, Kubeflow's
/// Notebook, OpenKruise's CloneSet, StatefulSet, DaemonSet and BroadcastJob, and OpenShift's DeploymentConfig.
constexpr auto kPodRules = std::to_array<PodRule>({
    {"apps.kruise.io", "AdvancedCronJob", "/spec/template/*/spec/template"},
    {"apps.kruise.io", "SidecarSet", "", Holds::Containers},
    {"apps.kruise.io", "UnitedDeployment", "/spec/template/*/spec/template"},
    {"argoproj.io", "AnalysisRun", "/spec/metrics/*/provider/job/spec/template"},
    {"argoproj.io", "AnalysisTemplate", "/spec/metrics/*/provider/job/spec/template"},
    {"argoproj.io", "ClusterAnalysisTemplate", "/spec/metrics/*/provider/job/spec/template"},
    {"argoproj.io", "Experiment", "/spec/templates/*/template"},
    {"game.kruise.io", "GameServerSet", "/spec/gameServerTemplate"},
    {"jobset.x-k8s.io", "JobSet", "/spec/replicatedJobs/*/template/spec/template"},
    {"keda.sh", "ScaledJob", "/spec/jobTargetRef/template"},
    {"kubeflow.org", "Experiment", "/spec/trialTemplate/trialSpec", Holds::Resource},
    {"kubeflow.org", "JAXJob", "/spec/jaxReplicaSpecs/*/template"},
    {"kubeflow.org", "MPIJob", "/spec/mpiReplicaSpecs/*/template"},
    {"kubeflow.org", "MXJob", "/spec/mxReplicaSpecs/*/template"},
    {"kubeflow.org", "PaddleJob", "/spec/paddleReplicaSpecs/*/template"},
    {"kubeflow.org", "PyTorchJob", "/spec/pytorchReplicaSpecs/*/template"},
    {"kubeflow.org", "TFJob", "/spec/tfReplicaSpecs/*/template"},
    {"kubeflow.org", "XGBoostJob", "/spec/xgbReplicaSpecs/*/template"},
    {"leaderworkerset.x-k8s.io", "LeaderWorkerSet", "/spec/leaderWorkerTemplate/leaderTemplate"},
    {"leaderworkerset.x-k8s.io", "LeaderWorkerSet", "/spec/leaderWorkerTemplate/workerTemplate"},
    {"ray.io", "RayCluster", "/spec/headGroupSpec/template"},
    {"ray.io", "RayCluster", "/spec/workerGroupSpecs/*/template"},
    {"ray.io", "RayCronJob", "/spec/jobTemplate/rayClusterSpec/headGroupSpec/template"},
    {"ray.io", "RayCronJob", "/spec/jobTemplate/rayClusterSpec/workerGroupSpecs/*/template"},
    {"ray.io", "RayCronJob", "/spec/jobTemplate/submitterPodTemplate"},
    {"ray.io", "RayJob", "/spec/rayClusterSpec/headGroupSpec/template"},
    {"ray.io", "RayJob", "/spec/rayClusterSpec/workerGroupSpecs/*/template"},
    {"ray.io", "RayJob", "/spec/submitterPodTemplate"},
    {"ray.io", "RayService", "/spec/rayClusterConfig/headGroupSpec/template"},
    {"ray.io", "RayService", "/spec/rayClusterConfig/workerGroupSpecs/*/template"},
    {"serving.knative.dev", "Revision", ""},
    {"sinks.knative.dev", "JobSink", "/spec/job/spec/template"},
    {"sparkoperator.k8s.io", "ScheduledSparkApplication", "/spec/template/driver/template"},
    {"sparkoperator.k8s.io", "ScheduledSparkApplication", "/spec/template/executor/template"},
    {"sparkoperator.k8s.io", "SparkApplication", "/spec/driver/template"},
    {"sparkoperator.k8s.io", "SparkApplication", "/spec/executor/template"},
    {"template.openshift.io", "Template", "/objects/*", Holds::Resource},
    {"trainer.kubeflow.org", "ClusterTrainingRuntime", "/spec/template/spec/replicatedJobs/*/template/spec/template"},
    {"trainer.kubeflow.org", "TrainingRuntime", "/spec/template/spec/replicatedJobs/*/template/spec/template"},
    {"xgboostjob.kubeflow.org", "XGBoostJob", "/spec/xgbReplicaSpecs/*/template"},
    {"", "Pod", ""},
    {"", "Template", "/objects/*", Holds::Resource},
});

/// This tells most other kinds from those of the rules at once.
constexpr auto kKindsWithRules = [] {
  std::array<bool, 256> is_like_one{};
  for (const PodRule& rule : kPodRules) is_like_one[likeness_of(rule.kind)] = true;
  return is_like_one;
}();

std::string_view group_of(const Node& resource) {
  const std::string_view api_version = resource["apiVersion"].text();
  return api_version == "v1" ? "" : api_version.substr(0, api_version.find('/'));
}

bool is_declared_for(const PodTemplate& declared, const Node& resource) {
  return declared.kind == resource["kind"].text() && (!declared.group || *declared.group == group_of(resource));
}

std::span<const PodRule> rules_for(const Node& resource) {
  const std::string_view kind = resource["kind"].text();
  if (!kKindsWithRules[likeness_of(kind)]) return {};
  const std::string_view group = group_of(resource);
  const auto fits = [&](const PodRule& rule) { return rule.kind == kind && rule.group == group; };
  const std::span<const PodRule> rules = kPodRules;
  const auto first = std::ranges::find_if(rules, fits);
  return {first, std::find_if_not(first, rules.end(), fits)};
}

bool is_same_place(const Place& a, const Place& b) {
  return yaml::shared(a.node, b.node) && to_pointer(a.trail) == to_pointer(b.trail);
}

constexpr std::string_view first_key(std::string_view path) { return path.substr(1, path.find('/', 1) - 1); }

/// Holds the keys of each of the usual paths, and after them empty ones.
constexpr auto kUsualKeys = [] {
  std::array<std::array<std::string_view, 5>, kUsualPodPaths.size()> keys{};
  for (std::size_t i = 0; i < keys.size(); ++i) {
    std::string_view rest = kUsualPodPaths[i];
    for (auto key = keys[i].begin(); !rest.empty(); rest.remove_prefix(1 + key++->size())) *key = first_key(rest);
  }
  return keys;
}();

class PodFinder {
 public:
  PodFinder(Start start, const PodTemplates* declared, Footprint* footprint) : start_(start), footprint_(footprint) {
    if (declared != nullptr) declared_ = *declared;
  }

  void search_resource(const Node& resource) {
    const std::size_t found_before = pods_.size();
    if (!trail_.empty()) {
      for (const char* key : {"apiVersion", "kind"}) note_key(footprint_, Access::Kind::Value, trail_, key);
    }
    search_declared(resource, false);
    if (pods_.size() == found_before) {
      for (const PodRule& rule : rules_for(resource)) search(resource, rule.path, rule.holds);
    }
    for (std::size_t i = 0; i < kUsualKeys.size() && pods_.size() == found_before; ++i)
      footprint_ != nullptr ? search(resource, kUsualPodPaths[i], Holds::Pod) : look_at(resource, kUsualKeys[i]);
    search_declared(resource, true);
  }

  std::vector<Place> take() { return std::move(pods_); }

 private:
  /// A Pod, or a SidecarSet with only init containers, is what it is without a list of containers.
  bool is_pod(const Node& node, const yaml::Trail& trail) {
    if (trail.empty()) return true;
    note_key(footprint_, Access::Kind::Presence, trail, "spec");
    if (footprint_ != nullptr) footprint_->back().trail.push_back({.key = "containers"});
    return node["spec"]["containers"].is_list();
  }

  /// Does what `search` does for a usual path if no reads are noted, but builds a trail only if it finds a pod.
  void look_at(Node node, std::span<const std::string_view> keys) {
    std::size_t depth = 0;
    for (; !keys[depth].empty() && node.is_map(); ++depth) node = node[keys[depth]];
    if (!node["spec"]["containers"].is_list()) return;
    yaml::Trail& trail = pods_.emplace_back(Place{{}, node}).trail;
    trail.reserve(trail_.size() + depth);
    trail.assign(trail_.begin(), trail_.end());
    for (const std::string_view key : keys.first(depth)) trail.push_back({.key = key});
  }

  void search_declared(const Node& resource, bool from_library) {
    for (const PodTemplate& declared : declared_) {
      if (declared.is_from_library != from_library || !is_declared_for(declared, resource)) continue;
      for (const Path& path : declared.paths) {
        for (Place& place : path.search(resource, {trail_, resource}, footprint_).places) {
          const auto is_this = [&](const Place& pod) { return is_same_place(pod, place); };
          if (is_pod(place.node, place.trail) && std::ranges::none_of(pods_, is_this))
            pods_.push_back(std::move(place));
        }
      }
    }
  }

  void search(const Node& node, std::string_view path, Holds holds) {
    if (!node.is_collection())
      return note(footprint_, node.is_set() ? Access::Kind::Value : Access::Kind::Presence, trail_);
    if (path.empty()) return arrive(node, holds);
    const std::string_view key = first_key(path);
    const auto enter = [&](const yaml::Step& step, const Node& child) {
      if (footprint_ == nullptr && !child.is_collection()) return;
      trail_.push_back(step);
      search(child, path.substr(key.size() + 1), holds);
      trail_.pop_back();
    };
    if (key != "*") return enter({.key = key}, node[key]);
    note(footprint_, Access::Kind::Members, trail_);
    for (std::size_t i = 0; i < node.items().size(); ++i) enter(yaml::named_step(i, node.items()[i]), node.items()[i]);
    for (const auto& [name, value] : node.entries()) enter({.key = name.text()}, value);
  }

  void arrive(const Node& node, Holds holds) {
    if (holds == Holds::Resource) return search_resource(node);
    if (is_pod(node, trail_) && (holds == Holds::Pod || start_ == Start::Containers)) pods_.push_back({trail_, node});
  }

  Start start_;
  Footprint* footprint_;
  std::span<const PodTemplate> declared_;
  yaml::Trail trail_;
  std::vector<Place> pods_;
};

}  // namespace

std::vector<Place> find_pods(const Node& resource, Start start, const PodTemplates* declared, Footprint* footprint) {
  PodFinder finder(start, declared, footprint);
  finder.search_resource(resource);
  return finder.take();
}

std::set<std::string_view> kinds_with_own_pods(const PodTemplates* declared) {
  std::set<std::string_view> kinds;
  for (const PodRule& rule : kPodRules) kinds.insert(rule.kind);
  for (std::size_t i = 0; declared != nullptr && i < declared->size(); ++i) kinds.insert((*declared)[i].kind);
  return kinds;
}

bool is_pod_container_list(std::string_view key) { return key == "containers" || key.ends_with("Containers"); }

bool may_hold_containers(std::string_view key) {
  return is_pod_container_list(key) || key == "container" || key == "script" || key == "sidecars" || key == "steps";
}

bool has_own_pod_places(const Node& resource, const PodTemplates* declared) {
  const auto is_for_it = [&](const PodTemplate& each) { return is_declared_for(each, resource); };
  if (declared != nullptr && std::ranges::any_of(*declared, is_for_it)) return true;
  return std::ranges::any_of(rules_for(resource), [](const PodRule& rule) { return !rule.path.empty(); });
}

bool passes_like(std::span<const yaml::Step> trail, const Place& pod) {
  const auto alike = [](const yaml::Step& a, const yaml::Step& b) {
    return a.in_list == b.in_list && yaml::same_text(a.key, b.key);
  };
  return trail.size() >= pod.trail.size() && std::ranges::equal(trail.first(pod.trail.size()), pod.trail, alike);
}

}  // namespace patchset::path
